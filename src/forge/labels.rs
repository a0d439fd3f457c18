//! Reads the waivers that maintainers gave as labels on a pull request.

use std::collections::BTreeMap;

use super::{Forge, Labelling, Labels, Publisher, Reply};
use crate::error::{ErrorKind, Result};

/// Followed by what `--waive` takes.
pub(crate) const WAIVER_LABEL: &str = "regreen-waive:";

impl Publisher {
    /// Each as `RULE[:PATH]`. Labels that cannot be read waive nothing.
    pub fn waivers(&self) -> Result<Vec<String>> {
        let forge = self.forge.as_deref().ok_or_else(|| self.no_token());
        match forge.and_then(|forge| Ok(self.valid_waivers(forge)?)) {
            Err(error) if error.kind() != ErrorKind::Interrupted => {
                self.events
                    .warn(format!("no label waives anything: {}", error.cause()));
                Ok(Vec::new())
            }
            waivers => waivers,
        }
    }

    fn valid_waivers(&self, forge: &dyn Forge) -> Reply<Vec<String>> {
        let labels = forge.labels(self.number(forge)?)?;
        let additions = labels.additions.iter();
        let latest: BTreeMap<&str, &Labelling> = additions
            .filter_map(|it| Some((it.name.strip_prefix(WAIVER_LABEL)?.trim(), it)))
            .collect();
        let mut waivers = Vec::new();
        for (waiver, labelling) in latest {
            match objection(forge, &labels, labelling)? {
                Some(why) => self.events.warn(format!(
                    "the label `{}` waives nothing: {why}",
                    labelling.name
                )),
                None => waivers.push(waiver.to_owned()),
            }
        }
        Ok(waivers)
    }
}

fn objection(
    forge: &dyn Forge,
    labels: &Labels,
    labelling: &Labelling,
) -> Reply<Option<&'static str>> {
    Ok(if labelling.account == labels.author {
        Some("the request's own author added it")
    } else if labels.pushed.is_none_or(|pushed| labelling.time < pushed) {
        Some("it was added before the last push, so add it again")
    } else if !forge.is_maintainer(&labelling.account)? {
        Some("whoever added it is no maintainer")
    } else {
        None
    })
}
