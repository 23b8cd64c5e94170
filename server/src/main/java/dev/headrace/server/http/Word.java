package dev.headrace.server.http;

import com.fasterxml.jackson.annotation.JsonValue;

/** An enum that JSON has in lower case, with hyphens. */
public interface Word {
    String name();

    @JsonValue
    default String word() {
        return JsonRecords.wordOf(name());
    }
}
