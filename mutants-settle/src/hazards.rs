//! Which functions must not be called with invented input, judged by the names that they use.
//!
//! A name is tainted if its definition uses one that is. Functions are told apart by their type
//! where the call names it, and otherwise all of one name count as one. A type is tainted by its
//! traits too, since those are called without being named.

use std::collections::{HashMap, HashSet};

use mutants_engine::{Extent, words};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{ImplItem, Item};

use crate::tree::{Tree, definition, imports, last_segment, names_after, text_of};

/// Modules that lead out of the process, where a path goes through them.
const OUTSIDE_MODULES: &str = "fs process env os libc arch";
/// Whatever else reaches files, processes, the network or the clock.
const OUTSIDE_NAMES: &str = "TcpStream TcpListener UdpSocket UnixStream UnixListener UnixDatagram \
    ToSocketAddrs to_socket_addrs stdin stdout stderr asm global_asm now elapsed sleep park \
    available_parallelism exists try_exists is_file is_dir is_symlink metadata symlink_metadata \
    canonicalize read_dir read_link include";
/// `Vec::new` is none of the crate's functions, whatever those are called.
const STANDARD_TYPES: &str = "Vec VecDeque String Box Rc Arc Cell RefCell Mutex RwLock HashMap \
    HashSet BTreeMap BTreeSet BinaryHeap Duration PathBuf Path Cow Option Result";

pub struct Hazards {
    /// May reach files, processes, the network or the clock.
    pub outside: Taint,
    /// May reach `unsafe` code, whose conditions a private function need not check.
    pub unsafe_code: Taint,
}

/// Names, `Type::function`, `module::`, and `.function` for the functions of all types.
pub struct Taint(HashSet<String>);

impl Taint {
    pub fn has_name(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// A trait's own method may stand in for the type's.
    pub fn has_function(&self, owner: Option<&str>, name: &str) -> bool {
        match owner {
            Some(owner) => {
                self.has_name(&format!("{owner}::{name}")) || self.has_name(&format!("::{name}"))
            }
            None => self.has_name(name),
        }
    }
}

/// Which names depend on which.
#[derive(Default)]
pub struct Uses {
    users: HashMap<String, Vec<String>>,
}

impl Uses {
    pub fn add(&mut self, user: &str, used: impl IntoIterator<Item = String>) {
        for name in used {
            self.users.entry(name).or_default().push(user.to_owned());
        }
    }

    pub fn taint(&self, roots: impl IntoIterator<Item = String>) -> Taint {
        let (mut tainted, mut pending) = (HashSet::new(), Vec::from_iter(roots));
        while let Some(name) = pending.pop() {
            if !tainted.contains(&name) {
                pending.extend(self.users.get(&name).into_iter().flatten().cloned());
                tainted.insert(name);
            }
        }
        Taint(tainted)
    }
}

fn outside_roots() -> impl Iterator<Item = String> {
    let modules = OUTSIDE_MODULES.split(' ').map(|name| format!("{name}::"));
    let names = OUTSIDE_NAMES.split_whitespace().flat_map(|name| {
        [
            format!(".{name}"),
            format!("{name}()"),
            format!("Path::{name}"),
        ]
    });
    let types = OUTSIDE_NAMES
        .split_whitespace()
        .filter(|name| name.starts_with(char::is_uppercase));
    modules.chain(names).chain(types.map(str::to_owned))
}

/// Whether the source of a dependency has any sign of files, processes or the network.
pub fn reaches_outside(text: &str) -> bool {
    let signs = [
        "fs::",
        "::fs",
        "{fs",
        " fs,",
        " fs}",
        "process::",
        "::process",
        "libc",
        "extern \"",
        "extern {",
        "asm!",
        "Tcp",
        "Udp",
        "UnixStream",
        "SocketAddrs",
        "::now(",
        "env::",
        "UnixListener",
        "UnixDatagram",
        "exists(",
        "is_file(",
        "is_dir(",
        "is_symlink(",
        "read_dir(",
        "read_link(",
        "canonicalize(",
    ];
    let mut code = text
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    code.any(|line| signs.iter().any(|sign| line.contains(sign)))
}

impl Hazards {
    /// `dependencies` are the names of the crates that may reach outside.
    pub fn of(tree: &Tree, dependencies: &[String]) -> Self {
        let mut roots: Vec<String> = outside_roots().collect();
        roots.extend(
            dependencies
                .iter()
                .chain(&tree.unread)
                .map(|name| format!("{name}::")),
        );
        let own_types = tree.items().filter_map(|(_, item)| match item {
            Item::Struct(syn::ItemStruct { ident, .. })
            | Item::Enum(syn::ItemEnum { ident, .. }) => Some(ident.to_string()),
            _ => None,
        });
        let mut reader = Reader {
            types: own_types
                .chain(STANDARD_TYPES.split_whitespace().map(str::to_owned))
                .collect(),
            uses: Uses::default(),
            module: String::new(),
        };
        let modules = tree.modules.iter().enumerate();
        let test_items = modules
            .flat_map(|(index, module)| module.test_items.iter().map(move |item| (index, *item)));
        let mut helpers = Vec::new();
        for (module, item) in test_items {
            match item {
                // Its items are not read.
                Item::Mod(unread) => roots.push(format!("{}::", unread.ident)),
                Item::Fn(test)
                    if test
                        .attrs
                        .iter()
                        .any(|attribute| attribute.path().is_ident("test")) => {}
                _ => helpers.push((module, item)),
            }
        }
        for (module, item) in tree.items().chain(helpers) {
            let place = &tree.modules[module].place;
            reader.module = format!("in {}", place.path.join("::"));
            // What a module is given unseen, it may hand on.
            let through = place.path.last().map(|name| format!("{name}::"));
            reader.uses.add(
                &through.unwrap_or("crate::".to_owned()),
                [reader.module.clone()],
            );
            let outer = place
                .parent
                .map(|parent| format!("in {}", tree.modules[parent].place.path.join("::")));
            reader.uses.add(&reader.module.clone(), outer);
            reader.item(item);
        }
        roots.push("extern".to_owned());
        Self {
            outside: reader.uses.taint(roots),
            unsafe_code: reader.uses.taint(["unsafe".to_owned()]),
        }
    }

    /// Whether the function at this place may reach outside.
    pub fn is_outside_at(&self, tree: &Tree, file: usize, offset: usize) -> bool {
        let mut items = tree
            .items()
            .filter(|(module, _)| tree.modules[*module].place.file == file);
        items.any(|(_, item)| match item {
            Item::Fn(function) => {
                self.outside.has_name(&function.sig.ident.to_string())
                    && item.bytes().contains(&offset)
            }
            Item::Impl(block) => block.items.iter().any(|item| {
                let is_tainted = |method: &syn::ImplItemFn| {
                    self.outside
                        .has_function(Some(&owner_of(block)), &method.sig.ident.to_string())
                };
                matches!(item, ImplItem::Fn(method) if is_tainted(method))
                    && item.bytes().contains(&offset)
            }),
            _ => false,
        })
    }
}

fn owner_of(block: &syn::ItemImpl) -> String {
    last_segment(&block.self_ty)
        .map(|last| last.ident.to_string())
        .unwrap_or_default()
}

struct Reader {
    /// Those whose functions are all known.
    types: HashSet<String>,
    uses: Uses,
    /// The name that is tainted if the present module has names of unknown origin.
    module: String,
}

impl Reader {
    fn define(&mut self, name: &str, owner: Option<&str>, syntax: &impl ToTokens) {
        let mut used = vec![self.module.clone()];
        used.extend(owner.map(str::to_owned));
        self.collect(syntax.to_token_stream(), owner, &mut used);
        self.uses.add(name, used);
    }

    fn collect(&self, tokens: TokenStream, owner: Option<&str>, used: &mut Vec<String>) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let is = |index: Option<usize>, sign: char| matches!(index.and_then(|index| tokens.get(index)), Some(TokenTree::Punct(punct)) if punct.as_char() == sign);
        for (index, token) in tokens.iter().enumerate() {
            let name = match token {
                TokenTree::Group(group) => {
                    self.collect(group.stream(), owner, used);
                    continue;
                }
                TokenTree::Ident(name) => name.to_string(),
                _ => continue,
            };
            let (back, ahead) = (
                |steps| index.checked_sub(steps),
                |steps| Some(index + steps),
            );
            let follows_path = is(back(1), ':') && is(back(2), ':');
            let is_called = matches!(tokens.get(index + 1), Some(TokenTree::Group(_)))
                || is(ahead(1), '!')
                || is(ahead(3), '<');
            let before = back(3)
                .filter(|_| follows_path)
                .map(|index| tokens[index].to_string());
            let before =
                before.map(|name| owner.filter(|_| name == "Self").map_or(name, str::to_owned));
            if is(back(1), '.') && !is(back(2), '.') {
                used.extend(is_called.then(|| format!(".{name}")));
                continue;
            }
            match before {
                Some(kind) if self.types.contains(&kind) => {
                    used.extend([format!("{kind}::{name}"), format!("::{name}")])
                }
                Some(_) => used.extend([format!(".{name}"), format!("{name}::")]),
                None if is_called => used.push(format!("{name}()")),
                None => {}
            }
            used.extend((is(ahead(1), ':') && is(ahead(2), ':')).then(|| format!("{name}::")));
            // A `use` inside a function may rename what it takes from a group.
            used.extend(
                tokens
                    .get(index + 1)
                    .filter(|next| next.to_string() == "as")
                    .map(|_| format!("{name}::")),
            );
            used.push(name);
        }
    }

    fn item(&mut self, item: &Item) {
        match item {
            Item::Mod(_) => {}
            Item::Use(import) => {
                for (path, name) in imports(&import.tree) {
                    let used = path
                        .iter()
                        .flat_map(|step| [step.clone(), format!("{step}::"), format!("{step}()")]);
                    self.uses.add(&name.unwrap_or(self.module.clone()), used);
                }
            }
            Item::ExternCrate(other) => {
                let used = [format!("{}::", other.ident)];
                if other
                    .attrs
                    .iter()
                    .any(|attribute| attribute.path().is_ident("macro_use"))
                {
                    self.uses.add(&self.module.clone(), used.clone());
                }
                other
                    .rename
                    .iter()
                    .for_each(|(_, name)| self.uses.add(&name.to_string(), used.clone()));
            }
            Item::Impl(block) => self.implementation(block),
            Item::Trait(own) => {
                for item in &own.items {
                    if let syn::TraitItem::Fn(method) = item {
                        let name = format!("::{}", method.sig.ident);
                        self.define(&name, None, method);
                        self.uses.add(&format!(".{}", method.sig.ident), [name]);
                    }
                }
            }
            Item::Macro(syn::ItemMacro {
                ident: Some(name),
                mac,
                ..
            }) => {
                self.define(&name.to_string(), None, mac);
                self.methods(names_after(&["fn"], &text_of(mac)), &name.to_string());
            }
            // What a macro or a foreign block defines cannot be told, so every name in it may be.
            Item::Macro(_) | Item::ForeignMod(_) | Item::Verbatim(_) => {
                let (whole, mut names) = (format!("item {:p}", item), Vec::new());
                self.define(&whole, None, item);
                self.collect(item.to_token_stream(), None, &mut names);
                let is_foreign = matches!(item, Item::ForeignMod(_));
                let text = text_of(item);
                names.retain(|name| is_foreign && text.contains(&format!("fn {name} ")));
                if !is_foreign {
                    names.push(self.module.clone());
                    self.methods(names_after(&["fn"], &text), &whole);
                }
                // In a plain list of arguments, any may be a method's name.
                if let Item::Macro(call) = item {
                    let arguments = text_of(&call.mac.tokens);
                    if !arguments.contains('(') {
                        self.methods(words(&arguments).map(str::to_owned).collect(), &whole);
                    }
                }
                names
                    .iter()
                    .for_each(|name| self.uses.add(name, [whole.clone()]));
            }
            _ => definition(item)
                .into_iter()
                .for_each(|(name, _)| self.define(&name.to_string(), None, item)),
        }
    }

    /// Functions whose type is not known, so that they count for every type.
    fn methods(&mut self, names: Vec<String>, origin: &str) {
        for name in names {
            self.uses.add(&format!(".{name}"), [origin.to_owned()]);
            self.uses.add(&format!("::{name}"), [origin.to_owned()]);
        }
    }

    fn implementation(&mut self, block: &syn::ItemImpl) {
        let owner = owner_of(block);
        for item in &block.items {
            let name = match item {
                ImplItem::Fn(method) => method.sig.ident.to_string(),
                ImplItem::Const(constant) => constant.ident.to_string(),
                _ => {
                    self.define(&owner, None, item);
                    continue;
                }
            };
            let full = format!("{owner}::{name}");
            self.define(&full, Some(&owner), item);
            self.uses.add(&format!(".{name}"), [full.clone()]);
            // Behind an alias or a parameter, the type is called by another name.
            let is_alias = block.trait_.is_none() && !self.types.contains(&owner);
            if is_alias || block.generics.type_params().any(|kind| kind.ident == owner) {
                self.methods(vec![name], &full);
            }
            if let Some((path, _)) = &block.trait_ {
                // A conversion is found by inference from what it converts, so that is tainted too.
                let mut converted = Vec::new();
                let arguments = path
                    .segments
                    .last()
                    .map(|last| last.arguments.to_token_stream());
                self.collect(arguments.unwrap_or_default(), None, &mut converted);
                converted.retain(|name| !self.types.contains(&owner) && self.types.contains(name));
                for kind in converted.iter().chain([&owner]) {
                    self.uses.add(kind, [full.clone()]);
                }
            }
        }
    }
}
