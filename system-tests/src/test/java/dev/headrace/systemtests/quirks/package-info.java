/** Behaviour that some Kafka client silently relies on, checked on the wire. Each test names the client. */
@NullMarked
package dev.headrace.systemtests.quirks;

import org.jspecify.annotations.NullMarked;
