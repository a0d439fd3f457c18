//! Chooses the proxy for an address from the job's own environment.

use std::net::IpAddr;

use crate::environment::Env;

pub(super) fn for_url(url: &str, env: &Env) -> Result<Option<ureq::Proxy>, String> {
    let variable = |name: &str| env.get(&name.to_lowercase()).or_else(|| env.get(name));
    let host = super::host_of(url).unwrap_or_default();
    let host = host.trim_matches(['[', ']']);
    let exempts = |entry: &str| {
        let domain = entry.trim().trim_start_matches(['*', '.']).to_lowercase();
        entry.trim() == "*"
            || (!domain.is_empty() && (host == domain || host.ends_with(&format!(".{domain}"))))
    };
    let local = host == "localhost"
        || host
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback());
    if local || variable("NO_PROXY").is_some_and(|list| list.split(',').any(exempts)) {
        return Ok(None);
    }
    let name = if url.starts_with("https:") {
        "HTTPS_PROXY"
    } else {
        "HTTP_PROXY"
    };
    let Some((name, address)) = [name, "ALL_PROXY"]
        .into_iter()
        .find_map(|name| Some((name, variable(name)?)))
    else {
        return Ok(None);
    };
    // The address may hold a password, so errors name only the variable.
    let proxy = ureq::Proxy::new(address)
        .ok()
        .filter(|_| !address.starts_with("socks"));
    proxy
        .map(Some)
        .ok_or_else(|| format!("{name} is not the address of an HTTP proxy"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loopback_and_exempt_hosts_bypass_the_proxy() {
        let env: Env = [
            ("HTTPS_PROXY", "http://proxy.test:3128"),
            ("no_proxy", "a.test, .inner.test"),
        ]
        .into_iter()
        .collect();
        let proxied = |url| for_url(url, &env).unwrap().is_some();
        assert!(proxied("https://api.test/v1") && proxied("https://nota.test"));
        for url in [
            "https://127.0.0.1:9/v1",
            "https://[::1]/",
            "https://a.test",
            "https://x.inner.test",
            "http://b.test",
        ] {
            assert!(!proxied(url), "{url}");
        }
    }
}
