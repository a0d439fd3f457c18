//! Connections and listening sockets.

use super::callee::{self, Callees};
use crate::lang::Node;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule};

pub(super) static RULE: Rule = Rule {
    id: "network",
    severity: Severity::Major,
    summary: "New code that uses the network.",
    advice: "Work with data that the caller provides.",
    check: Check::Node(callee::KINDS, check),
};

const CALLEES: Callees = Callees {
    python: "urllib.request.{urlopen,urlretrieve,build_opener} urllib2.urlopen six.moves.urllib.request.urlopen \
        socket.{socket,create_connection,create_server,getaddrinfo,gethostbyname} ssl.get_server_certificate \
        http.client.{HTTPConnection,HTTPSConnection} http.server.{HTTPServer,ThreadingHTTPServer} \
        requests.{get,post,put,patch,delete,head,options,request,Session,session} requests.sessions.Session \
        httpx.{get,post,put,patch,delete,head,options,request,stream,Client,AsyncClient} \
        urllib3.{request,PoolManager,HTTPConnectionPool,HTTPSConnectionPool} aiohttp.{request,ClientSession} \
        asyncio.{open_connection,start_server} socketserver.{TCPServer,UDPServer,ThreadingTCPServer} \
        smtplib.{SMTP,SMTP_SSL} ftplib.{FTP,FTP_TLS} imaplib.{IMAP4,IMAP4_SSL} poplib.{POP3,POP3_SSL} \
        telnetlib.Telnet xmlrpc.client.ServerProxy websockets.connect paramiko.SSHClient pycurl.Curl",
    script: "fetch node-fetch XMLHttpRequest WebSocket EventSource navigator.sendBeacon ws ws.WebSocket got axios \
        http.{get,request,createServer} https.{get,request,createServer} http2.{connect,createServer} \
        net.{connect,createConnection,createServer,Socket} tls.{connect,createServer} dgram.createSocket \
        dns.{lookup,resolve} undici.{fetch,request} axios.{get,post,put,patch,delete,head,request,create} \
        got.{get,post} superagent.{get,post} Deno.{connect,listen,serve} Bun.{connect,serve}",
    rust: "*net.TcpStream.{connect,connect_timeout} *net.TcpListener.bind *net.UdpSocket.bind \
        *net.UnixStream.connect reqwest*.get reqwest*Client.{new,builder} ureq.{get,post,put,delete,agent}",
    go: "net.{Dial,DialTimeout,DialTCP,DialUDP,Listen,ListenPacket,LookupHost,LookupIP} crypto/tls.Dial \
        net/http.{Get,Head,Post,PostForm,NewRequest,NewRequestWithContext,ListenAndServe,ListenAndServeTLS} \
        net/http.DefaultClient.{Do,Get,Post} net/smtp.{Dial,SendMail}",
    java: "java.net.{Socket,ServerSocket,DatagramSocket} *.{openConnection,openStream} \
        java.net.http.HttpClient.{newHttpClient,newBuilder}",
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    CALLEES.used_at(document, node).map(|name| Hit::at(document, node, format!("`{name}` uses the network.")))
}

#[test]
fn finds_a_connection_but_not_the_parsing_of_an_address() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "from urllib import request\nrequest.urlopen(url).read()"),
            ("a.py", "def f():\n    import requests as r\n    return r.get(url).json()"),
            ("a.py", "from socket import *\nsocket().connect(address)"),
            ("a.js", "await fetch(url)"),
            ("a.ts", "import https from 'https'; https.get(url)"),
            ("a.rs", "use std::net::TcpStream;\nTcpStream::connect(address);"),
            ("a.go", "import \"net/http\"\nhttp.Get(url)"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.py", "import socket, urllib.parse\nurllib.parse.urlparse(url)\nsocket.inet_aton(text)"),
            ("a.py", "requests = {}\nrequests.get(key)"),
            ("a.js", "function load(fetch) { return fetch(key) }\ncache.fetch(key); new URL(text)"),
            ("a.js", "const got = compute(); check(got)"),
            ("a.go", "import \"net/http\"\nhttp.StatusText(200)"),
        ],
    );
}
