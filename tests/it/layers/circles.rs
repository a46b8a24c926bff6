//! Circles of imports, between files and between the children of a folder.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::imports::Import;

/// For each importer, what it imports from, with the items.
type Graph<'a> = BTreeMap<&'a str, BTreeMap<&'a str, BTreeSet<&'a str>>>;

/// The shortest circle through each import that lies on one, as "a.rs -[B]-> b.rs -[A]-> a.rs".
pub fn circles(imports: &[Import]) -> BTreeSet<String> {
    let (mut files, mut children) = (Graph::new(), Graph::new());
    for Import { from, to, item } in imports {
        files.entry(from).or_default().entry(to).or_default().insert(item);
        let (from, to) = (child_apart_from(from, to), child_apart_from(to, from));
        children.entry(from).or_default().entry(to).or_default().insert(item);
    }
    let mut circles = BTreeSet::new();
    for graph in [&files, &children] {
        for (from, targets) in graph {
            let routes = targets.keys().filter_map(|to| shortest_route(graph, to, from));
            circles.extend(routes.map(|circle| describe(graph, circle)));
        }
    }
    circles
}

/// The largest folder that has `file` and not `other`, or else the file itself.
fn child_apart_from<'a>(file: &'a str, other: &str) -> &'a str {
    let mut folders = file.match_indices('/').map(|(slash, _)| &file[..=slash]);
    folders.find(|folder| !other.starts_with(folder)).unwrap_or(file)
}

fn shortest_route<'a>(graph: &Graph<'a>, start: &'a str, goal: &str) -> Option<Vec<&'a str>> {
    let (mut routes, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::from([start]));
    while let Some(route) = routes.pop_front() {
        let last = route[route.len() - 1];
        if last == goal {
            return Some(route);
        }
        for next in graph.get(last).into_iter().flat_map(BTreeMap::keys) {
            if seen.insert(next) {
                routes.push_back([&route[..], &[next]].concat());
            }
        }
    }
    None
}

/// Starts at the least name, so that a circle reads the same from whichever import it was found.
fn describe(graph: &Graph, mut circle: Vec<&str>) -> String {
    let least = (0..circle.len()).min_by_key(|index| circle[*index]).unwrap();
    circle.rotate_left(least);
    circle.push(circle[0]);
    let mut text = circle[0].to_owned();
    for edge in circle.windows(2) {
        let items = Vec::from_iter(graph[edge[0]][edge[1]].iter().copied());
        text += &format!(" -[{}]-> {}", items.join(", "), edge[1]);
    }
    text
}
