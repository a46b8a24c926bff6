//! The file list: flat, or a tree in which a folder with one folder in it takes one row.

use std::ops::Range;

use foldhash::HashSet;

use crate::document::Document;
use crate::model::RepoPath;

pub struct FileItem {
    pub path: RepoPath,
    pub name: String,
    pub depth: usize,
    pub is_folder: bool,
    /// Positions among the document's files. Sorted by path, a folder's files lie together.
    pub files: Range<usize>,
}

#[derive(Default)]
pub struct FileList {
    pub items: Vec<FileItem>,
    pub cursor: usize,
    /// The first item on screen.
    pub top: usize,
    pub is_flat: bool,
    closed: HashSet<RepoPath>,
}

impl FileList {
    /// Lists the files again, with the cursor on the same path if it is still there.
    pub fn rebuild(&mut self, document: &Document) {
        let was_on = self.items.get(self.cursor).map(|item| item.path.clone());
        self.items.clear();
        self.add(document, 0..document.files.len(), 0, 0);
        let same = self.items.iter().position(|item| Some(&item.path) == was_on.as_ref());
        self.cursor = same.unwrap_or(self.cursor.min(self.items.len() - 1));
    }

    /// `known` is how many bytes of these files' paths the folders above already show.
    fn add(&mut self, document: &Document, mut among: Range<usize>, known: usize, depth: usize) {
        let path_of = |file: usize| document.files[file].change.path.as_bytes();
        let is_slash = |&byte: &u8| byte == b'/';
        while let Some(first) = among.clone().next() {
            let path = path_of(first);
            let slash = if self.is_flat { None } else { path[known..].iter().position(is_slash) };
            let (mut end, mut past) = (path.len(), first + 1);
            if let Some(slash) = slash {
                let folder = &path[..=known + slash];
                past =
                    among.clone().find(|&it| !path_of(it).starts_with(folder)).unwrap_or(among.end);
                let shared = path.iter().zip(path_of(past - 1)).take_while(|(a, b)| a == b).count();
                end = path[..shared].iter().rposition(is_slash).unwrap_or(known + slash);
            }
            let (name, path) = (RepoPath::new(&path[known..end]), RepoPath::new(&path[..end]));
            let is_folder = slash.is_some();
            let is_open = is_folder && !self.closed.contains(&path);
            self.items.push(FileItem {
                path,
                name: document.name_of(&name),
                depth,
                is_folder,
                files: first..past,
            });
            if is_open {
                self.add(document, first..past, end + 1, depth + 1);
            }
            among.start = past;
        }
    }

    pub fn item(&self) -> &FileItem {
        &self.items[self.cursor]
    }

    pub fn is_closed(&self, item: &FileItem) -> bool {
        self.closed.contains(&item.path)
    }

    /// Puts the cursor on this file, or on the closed folder around it.
    pub fn follow(&mut self, file: usize) {
        self.cursor = self.items.iter().rposition(|item| item.files.contains(&file)).unwrap_or(0);
    }

    pub fn set_closed(&mut self, is_closed: bool, document: &Document) {
        let path = self.item().path.clone();
        if is_closed {
            self.closed.insert(path);
        } else {
            self.closed.remove(&path);
        }
        self.rebuild(document);
    }

    pub fn go_to_parent(&mut self) {
        let depth = self.item().depth;
        let parent = self.items[..self.cursor].iter().rposition(|item| item.depth < depth);
        self.cursor = parent.unwrap_or(self.cursor);
    }
}

/// The first row to show, so that the cursor is among `height` rows and none is wasted.
pub fn scrolled(top: usize, cursor: usize, height: usize, count: usize) -> usize {
    top.min(count.saturating_sub(height)).max((cursor + 1).saturating_sub(height)).min(cursor)
}
