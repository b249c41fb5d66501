"""`earmark serve --share`: a second web server, for listeners alone, and a tunnel to it."""
