package dev.headrace.server.http;

import org.jspecify.annotations.Nullable;

/**
 * The records that a route reads and answers with, from which {@link OpenApi} describes it. A route that then uses
 * others fails its first test.
 *
 * @param body null if it reads none
 */
public record Shapes(@Nullable Class<? extends Record> body, Class<? extends Record> reply) {}
