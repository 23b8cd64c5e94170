package dev.headrace.server.listeners;

import dev.headrace.cluster.Endpoint;
import org.jspecify.annotations.Nullable;

/**
 * One {@code --listener}, not yet checked. Null is what was left out. Under the default listener's name it can say only
 * {@code tls} and {@code http}.
 */
public record ListenerOption(
        String name,
        @Nullable Integer port,
        @Nullable String bind,
        @Nullable Endpoint advertise,
        @Nullable Boolean tls,
        boolean http) {

    public static ListenerOption of(String name, int port) {
        return new ListenerOption(name, port, null, null, null, true);
    }

    public static ListenerOption named(String name) {
        return new ListenerOption(name, null, null, null, null, true);
    }

    public ListenerOption onPort(int number) {
        return new ListenerOption(name, number, bind, advertise, tls, http);
    }

    public ListenerOption boundTo(String address) {
        return new ListenerOption(name, port, address, advertise, tls, http);
    }

    public ListenerOption advertising(Endpoint address) {
        return new ListenerOption(name, port, bind, address, tls, http);
    }

    public ListenerOption withTls(boolean on) {
        return new ListenerOption(name, port, bind, advertise, on, http);
    }

    public ListenerOption withHttp(boolean on) {
        return new ListenerOption(name, port, bind, advertise, tls, on);
    }
}
