//! What one module's source defines and mentions, outside `#[cfg(test)]`.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream, Parser};
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, ImplItem, Item, Lit, Type, UseTree, Visibility};

/// The segments of a path. A macro's name ends with `!`, and a glob's last segment is `*`.
pub type Path = Vec<String>;

/// Paths are as written, not yet resolved.
#[derive(Default)]
pub struct Module {
    /// Relative to `src/`.
    pub file: String,
    pub types: Vec<String>,
    pub values: Vec<String>,
    /// What each name that a `use` brings in stands for.
    pub aliases: BTreeMap<String, Path>,
    pub globs: Vec<Path>,
    pub used: BTreeSet<Path>,
    pub reexported: BTreeSet<Path>,
    pub accessed_fields: BTreeSet<String>,
    pub inherent_impls: Vec<Path>,
    pub starts_git: bool,
}

/// Unlike a fork of the stream, this also fails on tokens left over inside brackets.
fn parse_start<T>(tokens: TokenStream, parse: fn(ParseStream) -> syn::Result<T>) -> Option<T> {
    let parse_then_skip = |input: ParseStream| Ok((parse(input)?, input.parse::<TokenStream>()?));
    parse_then_skip.parse2(tokens).ok().map(|(start, _rest)| start)
}

/// Reads the item's tokens, since syn has no way to ask any kind of item for its attributes.
pub fn is_for_tests(item: &impl ToTokens) -> bool {
    let attributes = parse_start(item.to_token_stream(), Attribute::parse_outer).unwrap();
    let mut conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    conditions.any(|cfg| cfg.parse_args::<syn::Ident>().is_ok_and(|name| name == "test"))
}

fn segments(path: &syn::Path) -> Path {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

pub fn joined(path: &[String], name: impl ToString) -> Path {
    [path, &[name.to_string()]].concat()
}

impl Module {
    pub fn add(&mut self, item: &Item) {
        match item {
            Item::Struct(item) => self.types.push(item.ident.to_string()),
            Item::Enum(item) => self.types.push(item.ident.to_string()),
            Item::Trait(item) => self.types.push(item.ident.to_string()),
            Item::Type(item) => self.types.push(item.ident.to_string()),
            Item::Fn(item) => self.values.push(item.sig.ident.to_string()),
            Item::Const(item) => self.values.push(item.ident.to_string()),
            Item::Static(item) => self.values.push(item.ident.to_string()),
            _ => {}
        }
        self.visit_item(item);
    }

    fn add_use(&mut self, prefix: &[String], tree: &UseTree, is_reexport: bool) {
        let (name, rename) = match tree {
            UseTree::Path(path) => {
                return self.add_use(&joined(prefix, &path.ident), &path.tree, is_reexport);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_use(prefix, tree, is_reexport));
            }
            UseTree::Name(leaf) => (leaf.ident.to_string(), None),
            UseTree::Rename(leaf) => (leaf.ident.to_string(), Some(leaf.rename.to_string())),
            UseTree::Glob(_) => ("*".to_owned(), None),
        };
        let path = if name == "self" { prefix.to_vec() } else { joined(prefix, &name) };
        if name == "*" {
            self.globs.push(prefix.to_vec());
        } else {
            self.aliases.insert(rename.unwrap_or(path[path.len() - 1].clone()), path.clone());
        }
        if is_reexport { &mut self.reexported } else { &mut self.used }.insert(path);
    }

    /// A macro's arguments have no grammar, so this takes whatever parses and skips the rest.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let scan = |input: ParseStream| {
            while !input.is_empty() {
                if parse_start(input.cursor().token_stream(), Expr::parse).is_some() {
                    self.visit_expr(&input.parse()?);
                } else if parse_start(input.cursor().token_stream(), Type::parse).is_some() {
                    self.visit_type(&input.parse()?);
                } else if let TokenTree::Group(group) = input.parse()? {
                    self.add_tokens(group.stream());
                }
            }
            Ok(())
        };
        scan.parse2(tokens).unwrap_or_else(|cause| panic!("a macro in {}: {cause}", self.file));
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&[], &item.tree, !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        if let (None, Type::Path(target)) = (&item.trait_, &*item.self_ty) {
            self.inherent_impls.push(segments(&target.path));
        }
        visit::visit_item_impl(self, item);
    }

    fn visit_item(&mut self, item: &Item) {
        if !is_for_tests(item) {
            visit::visit_item(self, item);
        }
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        if !is_for_tests(item) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.used.insert(segments(path));
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let mut path = segments(&call.path);
        path.last_mut().unwrap().push('!');
        self.used.insert(path);
        self.add_tokens(call.tokens.clone());
    }

    fn visit_meta_list(&mut self, attribute: &syn::MetaList) {
        self.add_tokens(attribute.tokens.clone());
    }

    fn visit_expr_field(&mut self, access: &syn::ExprField) {
        self.accessed_fields.insert(access.member.to_token_stream().to_string());
        visit::visit_expr_field(self, access);
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let (Expr::Path(function), Some(Expr::Lit(argument))) = (&*call.func, call.args.first())
            && segments(&function.path).ends_with(&["Command".into(), "new".into()])
            && matches!(&argument.lit, Lit::Str(program) if program.value() == "git")
        {
            self.starts_git = true;
        }
        visit::visit_expr_call(self, call);
    }
}
