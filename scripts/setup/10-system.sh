# What the build and the sandboxes' conformance suite need from the system.
need cc build-essential
need git git
need make make
need ps procps
need strace strace
need bwrap bubblewrap
need /usr/bin/python3 python3
