/** Real Kafka clients against a real broker. interop/README.md describes how they are driven. */
@NullMarked
package dev.headrace.systemtests.interop;

import org.jspecify.annotations.NullMarked;
