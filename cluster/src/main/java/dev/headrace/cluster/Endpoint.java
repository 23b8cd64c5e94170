package dev.headrace.cluster;

/** An address as it was given. The host is resolved at each connection, never when it is stored. */
public record Endpoint(String host, int port) {
    @Override
    public String toString() {
        return (host.indexOf(':') >= 0 ? "[" + host + "]" : host) + ":" + port;
    }
}
