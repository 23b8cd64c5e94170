package dev.headrace.cli.terminal;

import dev.headrace.protocol.Text;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** HOST or HOST:PORT as a user types it. An IPv6 address needs brackets only before a port, and is kept without. */
public record Address(String host, OptionalInt port) {
    public static final int MAX_PORT = 65_535;

    private static final String IPV6 = "[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*(?:%[\\w.-]+)?";
    private static final Pattern FORM =
            Pattern.compile("(?:(?<name>[\\w.-]+)|\\[(?<bracketed>" + IPV6 + ")])(?::(?<port>\\d{1,5}))?|" + IPV6);

    /** The origin is the option, variable or line that an error names. */
    public static Address parse(String origin, String text) {
        Matcher form = FORM.matcher(text);
        if (!form.matches()) {
            throw Failure.usage(origin + " is " + Text.quote(text)
                    + ", which is not an address. Give HOST or HOST:PORT, such as broker1:9092 or [::1]:9092.");
        }
        String host = form.group("name") != null ? form.group("name") : form.group("bracketed");
        if (form.group("port") == null) {
            return new Address(host == null ? text : host, OptionalInt.empty());
        }
        int port = Integer.parseInt(form.group("port"));
        if (port < 1 || port > MAX_PORT) {
            throw Failure.usage(origin + " has the port " + port + ". Give one from 1 to " + MAX_PORT + ".");
        }
        return new Address(host, OptionalInt.of(port));
    }

    public static Address of(String host, int port) {
        return new Address(host, OptionalInt.of(port));
    }

    @Override
    public String toString() {
        String shown = host.contains(":") ? "[" + host + "]" : host;
        return port.isPresent() ? shown + ":" + port.getAsInt() : shown;
    }
}
