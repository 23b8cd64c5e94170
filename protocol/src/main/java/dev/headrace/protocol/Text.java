package dev.headrace.protocol;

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
