package dev.headrace.systemtests.interop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** A record's place and content. The scenarios write only UTF-8 text, so that a failure is readable. */
record Message(
        int partition,
        long offset,
        @Nullable String key,
        @Nullable String value,
        List<Message.Header> headers) {
    record Header(String name, @Nullable String value) {}

    static Message stored(int partition, Record record) {
        List<Header> headers = Stream.of(record.headers())
                .map(header -> new Header(header.key(), text(header.value())))
                .toList();
        return new Message(
                partition,
                record.offset(),
                text(Utils.toNullableArray(record.key())),
                text(Utils.toNullableArray(record.value())),
                headers);
    }

    /** Reads the fields that follow {@code record} in a consumer's output. */
    static Message parse(List<String> fields) {
        List<Header> headers = new ArrayList<>();
        for (int i = 4; i < fields.size(); i += 2) {
            headers.add(new Header(decode(fields.get(i)), decode(fields.get(i + 1))));
        }
        return new Message(
                Integer.parseInt(fields.get(0)),
                Long.parseLong(fields.get(1)),
                decode(fields.get(2)),
                decode(fields.get(3)),
                headers);
    }

    String producerLine() {
        var line = new StringJoiner(" ")
                .add("record " + partition)
                .add(encode(key))
                .add(encode(value));
        headers.forEach(header -> line.add(encode(header.name())).add(encode(header.value())));
        return line.toString();
    }

    private static String encode(@Nullable String text) {
        return JavaClientProgram.encode(text == null ? null : text.getBytes(UTF_8));
    }

    private static @Nullable String decode(String field) {
        return text(JavaClientProgram.decode(field));
    }

    private static @Nullable String text(byte @Nullable [] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }
}
