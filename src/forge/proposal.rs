//! `--open-pr`: a fix on a branch of its own, with a pull request that gives the evidence.

use super::api::failure;
use super::commit::TITLE;
use super::publish::MAX_BODY_BYTES;
use super::{NewRequest, Publisher, Refusal, Target};
use crate::error::{Error, Result};
use crate::render::fix_markdown;
use crate::render::markup::fit;
use crate::report::FixReport;

impl Publisher {
    /// Returns the request's address. The same fix for the same commit is pushed and opened only once.
    pub fn propose(&self, target: &Target, report: &FixReport) -> Result<String> {
        let forge = self.forge.as_deref().ok_or_else(|| self.no_token())?;
        if self.pipeline.fork.is_some() {
            return Err(failure(
                "no pull request can be opened against a fork's branch".into(),
                "Use --push, which posts the fix there as suggestions.",
            ));
        }
        let tree = self.fixed_tree(target, report)?;
        let branch = format!("regreen/fix-{:.7}-{tree:.7}", target.commit);
        if self.remote_tip(&branch)?.is_none() {
            self.push_tree(&tree, target, &branch)?;
        }
        let request = NewRequest {
            branch: &branch,
            base: &target.branch,
            title: TITLE,
            body: &fit(&fix_markdown::fix(report), MAX_BODY_BYTES),
        };
        match forge.open_request(&request) {
            Ok(address) => Ok(address),
            Err(Refusal::Invalid(error)) => {
                let earlier = forge.find_request(None, &branch)?;
                earlier.map(|(_, address)| address).ok_or(error)
            }
            Err(refusal) => {
                let error = Error::from(refusal);
                Err(failure(
                    format!("the fix is pushed as {branch}, but {}", error.cause()),
                    error.remedy(),
                ))
            }
        }
    }
}
