package dev.headrace.cli.start;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.protocol.Text;
import dev.headrace.server.listeners.ListenerOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the values of {@code --listener}. A variable can be given only once, so one value may hold several. */
final class ListenerText {
    static final String SEPARATOR = ";";

    private static final String FORM = "Write name=NAME,port=PORT, and any of bind=ADDRESS, advertise=HOST[:PORT],"
            + " tls=on|off and http=on|off. Put " + SEPARATOR + " between two listeners.";

    private ListenerText() {}

    static List<ListenerOption> parse(Given value) {
        List<ListenerOption> listeners = new ArrayList<>();
        for (String each : value.text().split(SEPARATOR, -1)) {
            if (!each.isBlank()) {
                listeners.add(parse(each.strip(), value.origin()));
            }
        }
        return listeners;
    }

    private static ListenerOption parse(String text, String origin) {
        Map<String, Given> parts = new LinkedHashMap<>();
        for (String part : text.split(",", -1)) {
            String[] pair = part.split("=", 2);
            String key = pair[0].strip();
            if (pair.length < 2) {
                throw Failure.usage(origin + " has " + Text.quote(part) + ", which is not KEY=VALUE. " + FORM);
            }
            if (parts.put(key, new Given(pair[1].strip(), origin + ": " + Text.escape(key))) != null) {
                throw Failure.usage(origin + " has " + Text.quote(key) + " twice in one listener. " + FORM);
            }
        }
        Given name = parts.remove("name");
        if (name == null) {
            throw Failure.usage(origin + " is " + Text.quote(text) + ", which has no name. " + FORM);
        }
        ListenerOption listener = ListenerOption.named(name.text());
        for (Map.Entry<String, Given> part : parts.entrySet()) {
            Given value = part.getValue();
            listener = switch (part.getKey()) {
                case "port" -> listener.onPort(value.asPort());
                case "bind" -> listener.boundTo(value.asHost("port="));
                case "advertise" -> listener.advertising(value.asEndpoint());
                case "tls" -> listener.withTls(value.asBoolean());
                case "http" -> listener.withHttp(value.asBoolean());
                default ->
                    throw Failure.usage(origin + " has the unknown key " + Text.quote(part.getKey()) + ". " + FORM);
            };
        }
        return listener;
    }
}
