package dev.headrace.server.calls;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Has a node put one question to another, for the fuzzer. The future has what the node makes of the answer. */
public interface Asked extends Supplier<CompletableFuture<?>> {}
