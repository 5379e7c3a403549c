//! `cargo mutate completions`.

use anyhow::Result;
use clap::builder::Resettable;
use clap_complete::Shell;

use crate::exit::Exit;
use crate::terminal;

/// Bash has one completer for each program, and cargo's knows nothing of installed subcommands.
const BASH_DISPATCH: &str = r#"
_cargo_with_mutate() {
    if [[ ${COMP_WORDS[1]} == mutate && $COMP_CWORD -gt 1 ]]; then
        _mutate mutate "$2" "$3"
        return
    fi
    if ! declare -F _cargo >/dev/null; then
        source "$(rustc --print sysroot)/etc/bash_completion.d/cargo" 2>/dev/null || return
        complete -F _cargo_with_mutate -o bashdefault -o default cargo
    fi
    _cargo "$@"
}
complete -r mutate
complete -F _cargo_with_mutate -o bashdefault -o default cargo
"#;

/// Print a script that makes a shell complete this command's flags
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  echo 'source <(cargo mutate completions bash)' >> ~/.bashrc
  cargo mutate completions zsh > ~/.zfunc/_cargo-mutate
  cargo mutate completions fish > ~/.config/fish/conf.d/cargo-mutate.fish")]
pub struct Args {
    shell: Shell,
}

pub fn run(Args { shell }: Args, command: clap::Command) -> Result<Exit> {
    let mutate = command.name("mutate").bin_name(Resettable::Reset);
    let (mut command, name, dispatch) = match shell {
        Shell::Bash => (mutate, "mutate", BASH_DISPATCH),
        // Cargo's own completion hands over to `_cargo-mutate`.
        Shell::Zsh => (mutate, "cargo-mutate", ""),
        _ => (clap::Command::new("cargo").subcommand(mutate), "cargo", ""),
    };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, name, &mut script);
    terminal::print_exact(&(String::from_utf8(script)? + dispatch))?;
    Ok(Exit::Success)
}
