package dev.headrace.cli.terminal;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;

/** Prints results for programs. The names of a record's components become keys, so renaming one breaks scripts. */
public final class Json {
    /** ASCII alone, so that no terminal takes users' text for a command. */
    private static final ObjectMapper MAPPER =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private static final byte[] NEWLINE = {'\n'};

    private Json() {}

    /** Prints the value on one line. */
    public static void print(Terminal terminal, Object value) {
        try {
            terminal.write(MAPPER.writeValueAsBytes(value));
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("Not a plain value: " + value.getClass(), e);
        }
        terminal.write(NEWLINE);
    }
}
