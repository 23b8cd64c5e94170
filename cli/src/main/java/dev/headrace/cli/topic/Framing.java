package dev.headrace.cli.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.protocol.Text;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How records lie in a stream of bytes. Producing and consuming with the same options gives back the same bytes. */
final class Framing {
    @Option(
            names = "--delimiter",
            paramLabel = "TEXT",
            description = "What ends a record; \\n, \\r, \\t, \\0 and \\\\ are understood. Default: \\n. "
                    + "With '' nothing does, so all input is one record.")
    private String delimiter = "\\n";

    @Option(
            names = "--key-separator",
            paramLabel = "TEXT",
            description = "Each record is its key, this text, then its value.")
    private @Nullable String keySeparator;

    void checkUsage() {
        delimiter();
        if (hasKeys() && keySeparator().length == 0) {
            throw Failure.usage("--key-separator is empty. Give the text between key and value, such as '\\t'.");
        }
    }

    byte[] delimiter() {
        return unescape("--delimiter", delimiter);
    }

    boolean hasKeys() {
        return keySeparator != null;
    }

    byte[] keySeparator() {
        return unescape("--key-separator", keySeparator == null ? "" : keySeparator);
    }

    private static byte[] unescape(String option, String given) {
        var text = new StringBuilder();
        for (int i = 0; i < given.length(); i++) {
            if (given.charAt(i) != '\\') {
                text.append(given.charAt(i));
                continue;
            }
            int escape = ++i < given.length() ? "nrt0\\".indexOf(given.charAt(i)) : -1;
            if (escape < 0) {
                throw Failure.usage(
                        option + " " + Text.quote(given) + " has an unknown escape. Use \\n, \\r, \\t, \\0 or \\\\.");
            }
            text.append("\n\r\t\0\\".charAt(escape));
        }
        return text.toString().getBytes(UTF_8);
    }
}
