package dev.headrace.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** Makes users' text safe to put in a log line, an error message or a terminal. */
public final class Text {
    private static final int MAX_QUOTED_CHARS = 256;

    private Text() {}

    /** The text in single quotes, escaped, and cut short if it is long. */
    public static String quote(@Nullable String text) {
        if (text == null) {
            return "null";
        }
        if (text.length() <= MAX_QUOTED_CHARS) {
            return "'" + escape(text) + "'";
        }
        return "'" + escape(text.substring(0, MAX_QUOTED_CHARS)) + "...'";
    }

    /** The text if it takes at most so many bytes of UTF-8; otherwise its beginning and three dots, within that size. */
    public static String cut(String text, int maxBytes) {
        // No character takes less than a byte, so the rest of a huge text need not be looked at.
        byte[] bytes = text.substring(0, Math.min(text.length(), maxBytes + 1)).getBytes(UTF_8);
        if (bytes.length <= maxBytes) {
            return text;
        }
        int end = maxBytes - "...".length();
        while ((bytes[end] & 0xc0) == 0x80) {
            end--;
        }
        return new String(bytes, 0, end, UTF_8) + "...";
    }

    /** The text with every character that could end a line, move a cursor or reorder a display spelled out. */
    public static String escape(String text) {
        var escaped = new StringBuilder(text.length());
        text.codePoints().forEach(point -> {
            switch (point) {
                case '\n' -> escaped.append("\\n");
                case '\r' -> escaped.append("\\r");
                case '\t' -> escaped.append("\\t");
                default -> {
                    if (isInvisible(point)) {
                        escaped.append(String.format("\\u%04x", point));
                    } else {
                        escaped.appendCodePoint(point);
                    }
                }
            }
        });
        return escaped.toString();
    }

    private static boolean isInvisible(int point) {
        int type = Character.getType(point);
        return type == Character.CONTROL
                || type == Character.FORMAT
                || type == Character.SURROGATE
                || type == Character.LINE_SEPARATOR
                || type == Character.PARAGRAPH_SEPARATOR;
    }
}
