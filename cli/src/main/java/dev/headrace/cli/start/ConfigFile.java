package dev.headrace.cli.start;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Spelling;
import dev.headrace.protocol.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads {@code --config}. {@link java.util.Properties} would drop the backslashes of a Windows path, keep trailing
 * spaces, let a repeated key win silently, and know no line numbers.
 */
final class ConfigFile {
    static final int MAX_BYTES = 1024 * 1024;

    private static final Pattern ENTRY = Pattern.compile("(?s)([\\w.-]++)(?:\\h*+[=:]|\\h)(.*)");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|([\\\\:=#! ]))");
    private static final Pattern COMMENT_AFTER_VALUE = Pattern.compile("(^|\\h)#");
    private static final Pattern CONTINUED = Pattern.compile("[\\h,=]\\\\$");
    private static final String QUOTES = "\"'\u2018\u201C";

    private final Path path;
    private final Choices choices = new Choices();
    private final Map<String, StartOption> optionsByKey = new HashMap<>();
    private final Map<String, Given> seen = new HashMap<>();

    private ConfigFile(Path path) {
        this.path = path;
        for (StartOption option : StartOption.values()) {
            optionsByKey.put(option.key(), option);
        }
    }

    static Choices read(Path path) {
        var file = new ConfigFile(path);
        List<String> lines = SavedText.lines(file.bytes());
        for (int i = 0; i < lines.size(); i++) {
            String where = path + " line " + (i + 1);
            var line = new StringBuilder(lines.get(i));
            if (line.isEmpty() || line.charAt(0) == '#' || line.charAt(0) == '!') {
                continue;
            }
            while (CONTINUED.matcher(lines.get(i)).find()
                    && i + 1 < lines.size()
                    && !lines.get(i + 1).contains("=")) {
                line.deleteCharAt(line.length() - 1).append(lines.get(++i));
            }
            file.add(where, line.toString());
        }
        return file.choices;
    }

    private byte[] bytes() {
        try (InputStream in = Files.newInputStream(path)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw Failure.usage(path + " is over " + MAX_BYTES + " bytes. Give --config a properties file.");
            }
            return bytes;
        } catch (IOException e) {
            String cause = e instanceof NoSuchFileException
                    ? "it does not exist"
                    : e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
            throw Failure.usage(
                    "Cannot read " + path.toAbsolutePath() + ": " + cause + ". Give --config a readable file.");
        }
    }

    private void add(String where, String line) {
        if (line.indexOf(SavedText.UNREADABLE) >= 0 || line.indexOf('\0') >= 0) {
            throw Failure.usage(where + " is neither UTF-8 nor UTF-16. Save the file as UTF-8.");
        }
        Matcher entry = ENTRY.matcher(line);
        if (!entry.matches()) {
            throw Failure.usage(where + " is " + Text.quote(line) + ". Write KEY=VALUE, or start a comment with #.");
        }
        String key = entry.group(1);
        StartOption option = optionsByKey.get(key);
        String text = value(where, SavedText.trim(entry.group(2)));
        if (option == StartOption.DATA_DIR && !text.matches("(?s)([A-Za-z]:|\\\\).*")) {
            // A relative path that was written on Windows means the same here.
            text = text.replace('\\', '/');
        }
        var given = new Given(text, option == null ? where : where + ": " + key);
        if (option == StartOption.LISTENER) {
            // Read now, so that an error names this line.
            ListenerText.parse(given);
            choices.options.merge(
                    option,
                    given,
                    (all, next) -> new Given(all.text() + ListenerText.SEPARATOR + next.text(), next.origin()));
            return;
        }
        Given earlier = seen.putIfAbsent(key, new Given(text, where));
        if (earlier != null && !earlier.text().equals(text)) {
            throw Failure.usage(where + " gives " + key + " another value than " + earlier.origin() + ". Remove one.");
        }
        if (option == StartOption.CONFIG) {
            throw Failure.usage(where + " names another file, which is not supported. Merge the two.");
        } else if (option != null) {
            choices.options.put(option, given);
        } else {
            Spelling.nearest(key, optionsByKey.keySet()).ifPresent(meant -> {
                throw Failure.usage(
                        where + " has the unknown key " + Text.quote(key) + ". Did you mean " + meant + "?");
            });
            choices.settings.put(key, given);
        }
    }

    private static String value(String where, String raw) {
        if (COMMENT_AFTER_VALUE.matcher(raw).find()) {
            throw Failure.usage(
                    where + " has a # that may start a comment. Put a comment on its own line, or write \\#.");
        }
        if (!raw.isEmpty() && QUOTES.indexOf(raw.charAt(0)) >= 0) {
            throw Failure.usage(where + " has quotes, which would become part of the value. Remove them.");
        }
        String withoutEscapes = ESCAPE.matcher(raw).replaceAll("");
        if (withoutEscapes.endsWith("\\")) {
            throw Failure.usage(
                    where + " ends in a backslash, which may mean that it goes on. Remove it, or join the lines.");
        }
        // Java writes such escapes. If any backslash is not one, a person wrote them all, and meant them as they are.
        if (withoutEscapes.contains("\\")) {
            return raw;
        }
        return ESCAPE.matcher(raw)
                .replaceAll(escape -> Matcher.quoteReplacement(
                        escape.group(1) == null
                                ? escape.group(2)
                                : Character.toString(Integer.parseInt(escape.group(1), 16))));
    }
}
