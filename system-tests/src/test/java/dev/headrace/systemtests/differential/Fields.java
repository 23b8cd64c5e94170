package dev.headrace.systemtests.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.kafka.common.protocol.Message;

/**
 * Some fields of a message, written as JSON under the names in Kafka's schemas, with {@code ?} for each argument.
 * Fields left out keep their defaults. A name that the message lacks is an error.
 */
record Fields(Map<String, Object> values) {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
            .build();
    private static final Pattern PLACEHOLDER = Pattern.compile("\\?");

    static Fields fields(String template, Object... arguments) {
        if (PLACEHOLDER.matcher(template).results().count() != arguments.length) {
            throw new IllegalArgumentException(arguments.length + " arguments for " + template);
        }
        try {
            Object parsed = JSON.readValue("{" + template.replace("?", "'?'") + "}", Object.class);
            return (Fields) fill(parsed, new ArrayList<>(Arrays.asList(arguments)));
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(template, e);
        }
    }

    /** These fields and some more, which win where both have a value. */
    Fields with(String template, Object... arguments) {
        var merged = new LinkedHashMap<>(values);
        merged.putAll(fields(template, arguments).values);
        return new Fields(merged);
    }

    <M> M writeTo(M message) {
        values.forEach((name, value) -> {
            if (name.equals(Topic.FIELD) && value instanceof Topic topic) {
                set(message, setter(message, "name").isPresent() ? "name" : "topic", topic.name());
                if (setter(message, "topicId").isPresent()) {
                    set(message, "topicId", topic.id());
                }
            } else {
                set(message, name, value);
            }
        });
        return message;
    }

    private static Object fill(Object parsed, List<Object> arguments) {
        if (parsed instanceof Map<?, ?> map) {
            var filled = new LinkedHashMap<String, Object>();
            map.forEach((name, value) -> filled.put((String) name, fill(value, arguments)));
            return new Fields(filled);
        }
        if (parsed instanceof List<?> list) {
            return list.stream().map(element -> fill(element, arguments)).toList();
        }
        return "?".equals(parsed) ? arguments.remove(0) : parsed;
    }

    private static Optional<Method> setter(Object message, String name) {
        return Arrays.stream(message.getClass().getMethods())
                .filter(method -> method.getName().equalsIgnoreCase("set" + name))
                .findFirst();
    }

    private static void set(Object message, String name, Object value) {
        Method setter = setter(message, name)
                .orElseThrow(() -> new IllegalArgumentException(message.getClass() + " has no field " + name));
        try {
            setter.invoke(message, convert(value, setter.getGenericParameterTypes()[0]));
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            throw new IllegalArgumentException("Cannot set " + name + " to " + value, e);
        }
    }

    private static Object convert(Object value, Type type) throws ReflectiveOperationException {
        if (value instanceof Object[] array) {
            return convert(Arrays.asList(array), type);
        } else if (value instanceof List<?> list) {
            return collection(list, type);
        } else if (value instanceof Fields fields) {
            return fields.writeTo(
                    ((Class<?>) type).asSubclass(Message.class).getConstructor().newInstance());
        } else if (value instanceof Number number && type == short.class) {
            return number.shortValue();
        } else if (value instanceof Number number && (type == byte.class || type == Byte.class)) {
            return number.byteValue();
        } else if (value instanceof String text && type == byte[].class) {
            return text.getBytes(UTF_8);
        }
        return value;
    }

    @SuppressWarnings("unchecked") // The generated collections take any element of their declared type.
    private static Object collection(List<?> elements, Type type) throws ReflectiveOperationException {
        Collection<Object> collection = new ArrayList<>();
        Type declared = type;
        if (type instanceof Class<?> keyed) {
            collection = (Collection<Object>) keyed.getConstructor().newInstance();
            declared = keyed.getGenericSuperclass();
        }
        for (Object element : elements) {
            collection.add(convert(element, ((ParameterizedType) declared).getActualTypeArguments()[0]));
        }
        return collection;
    }
}
