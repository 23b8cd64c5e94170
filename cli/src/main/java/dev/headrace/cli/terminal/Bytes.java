package dev.headrace.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Puts a record's bytes into JSON without loss: as text where they are UTF-8, else under NAME + "Base64". */
public final class Bytes {
    private Bytes() {}

    public static void putRecord(
            Map<String, @Nullable Object> json,
            byte @Nullable [] key,
            byte @Nullable [] value,
            Iterable<Header> headers) {
        put(json, "key", key);
        put(json, "value", value);
        List<Map<String, @Nullable Object>> list = new ArrayList<>();
        for (Header header : headers) {
            Map<String, @Nullable Object> entry = new LinkedHashMap<>();
            entry.put("key", header.key());
            put(entry, "value", header.value());
            list.add(entry);
        }
        json.put("headers", list);
    }

    private static void put(Map<String, @Nullable Object> json, String name, byte @Nullable [] bytes) {
        try {
            json.put(
                    name,
                    bytes == null
                            ? null
                            : UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
        } catch (CharacterCodingException e) {
            json.put(name + "Base64", Base64.getEncoder().encodeToString(bytes));
        }
    }
}
