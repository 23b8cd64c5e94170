package dev.headrace.client;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A JSON object that was read, and the writing of maps and lists. Unknown fields are left for newer readers. */
final class Json {
    private static final JsonFactory FACTORY = new JsonFactory();

    /** Null values are left out. */
    private final Map<String, Object> fields = new HashMap<>();

    private Json() {}

    static Json parse(String text) {
        try (JsonParser parser = FACTORY.createParser(text)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw new UnansweredException("The reply is not a JSON object. Check that this is a Headrace node.");
            }
            return readObject(parser);
        } catch (IOException e) {
            throw new UnansweredException("The reply is not JSON. Check that this is a Headrace node.", e);
        }
    }

    private static Json readObject(JsonParser parser) throws IOException {
        var object = new Json();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            if (parser.nextToken() != JsonToken.VALUE_NULL) {
                object.fields.put(name, readValue(parser));
            }
        }
        return object;
    }

    private static Object readValue(JsonParser parser) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> readObject(parser);
            case START_ARRAY -> {
                List<Object> items = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    items.add(readValue(parser));
                }
                yield items;
            }
            case VALUE_NUMBER_INT -> parser.getLongValue();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            default -> parser.getText();
        };
    }

    /** Writes maps, lists, strings and whole numbers. */
    static String write(Map<String, ?> object) {
        var text = new StringWriter();
        try (JsonGenerator generator = FACTORY.createGenerator(text)) {
            write(generator, object);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static void write(JsonGenerator generator, Object value) throws IOException {
        if (value instanceof Map<?, ?> map) {
            generator.writeStartObject();
            for (Map.Entry<?, ?> field : map.entrySet()) {
                generator.writeFieldName(field.getKey().toString());
                write(generator, field.getValue());
            }
            generator.writeEndObject();
        } else if (value instanceof List<?> list) {
            generator.writeStartArray();
            for (Object item : list) {
                write(generator, item);
            }
            generator.writeEndArray();
        } else if (value instanceof Number number) {
            generator.writeNumber(number.longValue());
        } else {
            generator.writeString((String) value);
        }
    }

    boolean has(String name) {
        return fields.containsKey(name);
    }

    String text(String name) {
        return as(String.class, fields.get(name), name);
    }

    long number(String name) {
        return as(Long.class, fields.get(name), name);
    }

    int integer(String name) {
        return Math.toIntExact(number(name));
    }

    boolean flag(String name) {
        return as(Boolean.class, fields.get(name), name);
    }

    Json object(String name) {
        return as(Json.class, fields.get(name), name);
    }

    Optional<Json> optionalObject(String name) {
        return has(name) ? Optional.of(object(name)) : Optional.empty();
    }

    <T> List<T> list(String name, Class<T> type) {
        List<?> items = as(List.class, fields.get(name), name);
        return items.stream().map(item -> as(type, item, name)).toList();
    }

    OptionalLong optionalNumber(String name) {
        return has(name) ? OptionalLong.of(number(name)) : OptionalLong.empty();
    }

    OptionalInt optionalInteger(String name) {
        return has(name) ? OptionalInt.of(integer(name)) : OptionalInt.empty();
    }

    private static <T> T as(Class<T> type, @Nullable Object value, String name) {
        if (value == null || !type.isInstance(value)) {
            throw new UnansweredException(
                    "The reply has no usable field '" + name + "'. Check that this is a Headrace node.");
        }
        return type.cast(value);
    }
}
