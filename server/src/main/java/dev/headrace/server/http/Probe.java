package dev.headrace.server.http;

import java.util.Optional;

/** Answers a health or readiness check. It is asked on an event loop, so it only reads state. */
@FunctionalInterface
public interface Probe {
    /** Why the check fails, as a sentence for an operator; empty when it passes. */
    Optional<String> failure();
}
