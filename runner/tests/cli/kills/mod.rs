//! Commands that analyse which tests kill which mutants.
