/** Kafka frames and record batches. */
@NullMarked
package dev.headrace.protocol;

import org.jspecify.annotations.NullMarked;
