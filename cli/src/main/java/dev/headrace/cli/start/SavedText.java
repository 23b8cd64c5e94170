package dev.headrace.cli.start;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.List;
import java.util.regex.Pattern;

/** Turns a text file, as any editor saved it, into lines. Bytes that cannot be decoded become {@link #UNREADABLE}. */
final class SavedText {
    static final char UNREADABLE = '\uFFFD';

    /** Includes byte-order marks, which also end up inside joined files, and what pasting from a page brings along. */
    private static final Pattern BLANK = Pattern.compile("[\\s\\p{Z}\\uFEFF\\u200B\\x1A]");

    private SavedText() {}

    static List<String> lines(byte[] bytes) {
        return new String(bytes, charset(bytes)).lines().map(SavedText::trim).toList();
    }

    static String trim(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && BLANK.matcher(text.substring(start, start + 1)).matches()) {
            start++;
        }
        while (start < end && BLANK.matcher(text.substring(end - 1, end)).matches()) {
            end--;
        }
        return text.substring(start, end);
    }

    /** The file starts with a mark or with ASCII, so its first two bytes give UTF-16 away. */
    private static Charset charset(byte[] bytes) {
        if (bytes.length < 2) {
            return UTF_8;
        }
        if (bytes[1] == 0 || (bytes[0] == (byte) 0xFF && bytes[1] == (byte) 0xFE)) {
            return UTF_16LE;
        }
        return bytes[0] == 0 || (bytes[0] == (byte) 0xFE && bytes[1] == (byte) 0xFF) ? UTF_16BE : UTF_8;
    }
}
