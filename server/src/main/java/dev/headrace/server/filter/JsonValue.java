package dev.headrace.server.filter;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.cel.common.values.NullValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses a record's value into what CEL works with. Whole numbers are ints, so that large ids stay exact. */
final class JsonValue {
    /** Objects, arrays and scalars that are kept, which bounds the memory for one record. */
    static final int MAX_PARTS = 100_000;

    private static final int MAX_DEPTH = 100;

    /** Jackson pools some thousands of names, so their length is limited too. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxNameLength(1024)
                    .build())
            .build();

    private final JsonParser parser;
    private int parts;

    private JsonValue(JsonParser parser) {
        this.parser = parser;
    }

    /** {@code fields} are the only ones of an outermost object to keep, or null for all. */
    static Object parse(byte[] bytes, int at, int length, @Nullable Set<String> fields) throws IOException {
        try (JsonParser parser = JSON.createParser(bytes, at, length)) {
            Object value = new JsonValue(parser).read(parser.nextToken(), fields);
            if (parser.nextToken() != null) {
                throw new JsonParseException(parser, "More follows the value");
            }
            return value;
        }
    }

    private Object read(@Nullable JsonToken token, @Nullable Set<String> fields) throws IOException {
        if (token == null) {
            throw new JsonParseException(parser, "There is no value");
        }
        if (++parts > MAX_PARTS) {
            throw new TooCostly();
        }
        return switch (token) {
            case START_OBJECT -> readObject(fields);
            case START_ARRAY -> readArray();
            case VALUE_STRING -> parser.getText();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> readNumber();
            default -> NullValue.NULL_VALUE;
        };
    }

    private Object readNumber() throws IOException {
        JsonParser.NumberType type = parser.getNumberType();
        if (type == JsonParser.NumberType.INT || type == JsonParser.NumberType.LONG) {
            return parser.getLongValue();
        }
        return parser.getDoubleValue();
    }

    private Object readObject(@Nullable Set<String> fields) throws IOException {
        var object = new LinkedHashMap<String, Object>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            JsonToken token = parser.nextToken();
            if (fields == null || fields.contains(name)) {
                object.put(name, read(token, null));
            } else {
                parser.skipChildren();
            }
        }
        return object;
    }

    private Object readArray() throws IOException {
        var array = new ArrayList<Object>();
        for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
            array.add(read(token, null));
        }
        return array;
    }
}
