package dev.headrace.server.filter;

/** Ends an evaluation. It is an error because CEL goes on after any exception that {@code ||} or a loop can absorb. */
final class TooCostly extends Error {
    TooCostly() {
        super(null, null, false, false);
    }
}
