/** Wiring, one handler per Kafka API, and HTTP. */
@NullMarked
package dev.headrace.server;

import org.jspecify.annotations.NullMarked;
