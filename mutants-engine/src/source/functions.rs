//! The syntax of each function that has a body.

use std::collections::HashMap;

use syn::visit::{self, Visit};
use syn::{Block, Signature};

use super::Source;

impl Source<'_> {
    /// By the offset of each one's end.
    pub fn functions(&self) -> HashMap<usize, (&Signature, &Block)> {
        let mut functions = Functions {
            source: self,
            signature: None,
            found: HashMap::new(),
        };
        functions.visit_file(&self.file);
        functions.found
    }
}

struct Functions<'a> {
    source: &'a Source<'a>,
    /// The signature whose body, if it has one, is the next block.
    signature: Option<&'a Signature>,
    found: HashMap<usize, (&'a Signature, &'a Block)>,
}

impl<'a> Visit<'a> for Functions<'a> {
    fn visit_signature(&mut self, signature: &'a Signature) {
        self.signature = Some(signature);
    }

    fn visit_macro(&mut self, call: &'a syn::Macro) {
        (self.source.readings.statements(call)).for_each(|stmt| self.visit_stmt(stmt));
    }

    fn visit_block(&mut self, body: &'a Block) {
        let end = body.brace_token.span.close().byte_range().end;
        let function = self
            .signature
            .take()
            .map(|signature| (end, (signature, body)));
        self.found.extend(function);
        visit::visit_block(self, body);
    }
}
