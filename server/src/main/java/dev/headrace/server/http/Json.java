package dev.headrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** A class of its own, so that Jackson is loaded by the first call to the API and not before. Never for an event loop. */
public final class Json {
    /** Beyond these the reply is 400. */
    static final int MAX_DEPTH = 16;

    static final int MAX_TOKENS = 100_000;

    private static final String BYTE_ORDER_MARK = "\uFEFF";
    private static final ObjectMapper MAPPER = new ObjectMapper(JsonFactory.builder()
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    // Callers choose the names, so no table of them may outlive a request.
                    .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .maxTokenCount(MAX_TOKENS)
                            .build())
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private Json() {}

    public static String write(Object value) {
        return write(MAPPER.writer(), value);
    }

    /** With the keys of maps in order, so that it comes out the same each time. */
    static String writeSorted(Object value) {
        return write(MAPPER.writer(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS), value);
    }

    private static String write(ObjectWriter writer, Object value) {
        try {
            return writer.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("Not a plain value: " + value.getClass(), e);
        }
    }

    /** No body at all counts as an object with no fields. The parser's own words are not passed on: they quote secrets. */
    static JsonNode parse(byte[] body) {
        try {
            return body.length == 0 ? MAPPER.createObjectNode() : MAPPER.readTree(text(body));
        } catch (StreamConstraintsException e) {
            throw Problem.badRequest("The body is too intricate. Keep it within " + MAX_DEPTH + " levels and "
                    + MAX_TOKENS + " tokens, with names and numbers of an ordinary length.");
        } catch (IOException e) {
            JsonLocation at = e instanceof JsonProcessingException malformed ? malformed.getLocation() : null;
            throw Problem.badRequest("The body is not valid JSON"
                    + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr())
                    + ". Send one object in UTF-8, with each field once.");
        }
    }

    /** Given bytes, the parser would guess at their encoding, and replace what is not valid in it without a word. */
    private static String text(byte[] body) throws CharacterCodingException {
        String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString();
        return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    }
}
