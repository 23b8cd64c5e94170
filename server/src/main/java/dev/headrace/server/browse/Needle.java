package dev.headrace.server.browse;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.protocol.records.RecordCursor;

/** A text to look for in records. Unlike an expression, it also finds something in a value that is not JSON. */
final class Needle {
    /** One char for each byte, here and in what is searched, so that the JDK's vectorised search does for any bytes. */
    private final String wanted;

    /** The empty one is in every record. */
    Needle(String text) {
        wanted = new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    /** In its key, its value or a header's value. The cursor is left before the first header. */
    boolean isIn(RecordCursor record) {
        boolean found = wanted.isEmpty()
                || isIn(record, record.keyAt(), record.keyLength())
                || isIn(record, record.valueAt(), record.valueLength());
        while (!found && record.nextHeader()) {
            found = isIn(record, record.headerValueAt(), record.headerValueLength());
        }
        record.rewindHeaders();
        return found;
    }

    private boolean isIn(RecordCursor record, int at, int length) {
        return length >= wanted.length() && new String(record.bytes(), at, length, ISO_8859_1).contains(wanted);
    }
}
