package dev.headrace.cli.start;

import dev.headrace.cli.terminal.Address;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cluster.Endpoint;
import dev.headrace.protocol.Text;
import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A value as a user gave it.
 *
 * @param origin the flag, variable or line that an error should send them to
 */
record Given(String text, String origin) {
    int asPort() {
        if (!text.matches("\\d{1,5}") || Integer.parseInt(text) > Address.MAX_PORT) {
            throw refuse("Give a port from 1 to " + Address.MAX_PORT + ", or 0 for any free one.");
        }
        return Integer.parseInt(text);
    }

    boolean asBoolean() {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw refuse("Give true or false.");
        };
    }

    String asOneOf(String... words) {
        String word = text.toLowerCase(Locale.ROOT);
        if (!List.of(words).contains(word)) {
            throw refuse("Give " + String.join(" or ", words) + ".");
        }
        return word;
    }

    /** Without a port, the port is 0, which stands for the bound one. */
    Endpoint asEndpoint() {
        Address address = Address.parse(origin, text);
        return new Endpoint(address.host(), address.port().orElse(0));
    }

    /** An empty value is an empty list, so that a template can leave a variable blank. */
    List<Endpoint> asEndpoints() {
        if (text.isBlank()) {
            return List.of();
        }
        return Stream.of(text.split(",", -1))
                .map(each -> new Given(each.strip(), origin).asEndpoint())
                .toList();
    }

    String asHost(String portOption) {
        Address address = Address.parse(origin, text);
        if (address.port().isPresent()) {
            throw refuse("Give only the address here, and the port with " + portOption + ".");
        }
        return address.host();
    }

    /** Taken literally, "~" and "C:" would be directories under the working one, where nobody looks for data. */
    Path asPath() {
        if (text.isEmpty()) {
            throw refuse("Give a path.");
        }
        if (File.separatorChar == '/' && text.matches("(?s)([A-Za-z]:[\\\\/]|\\\\\\\\).*")) {
            throw refuse("That is a Windows path. Give this system's; under WSL, C:\\data is /mnt/c/data.");
        }
        try {
            boolean inHome = text.equals("~") || text.startsWith("~/");
            return Path.of(inHome ? System.getProperty("user.home") + text.substring(1) : text);
        } catch (InvalidPathException e) {
            throw refuse("That is not a path (" + e.getReason() + "). Correct it, or use a UTF-8 locale.");
        }
    }

    private Failure refuse(String remedy) {
        return Failure.usage(origin + " is " + Text.quote(text) + ". " + remedy);
    }
}
