/** Kafka Streams, Connect, Spring and librdkafka at work on three nodes, each of which is killed and restarted. */
@NullMarked
package dev.headrace.systemtests.ecosystem;

import org.jspecify.annotations.NullMarked;
