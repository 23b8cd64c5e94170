/** Checks the record batches that producers send, and readies them for a log. */
@NullMarked
package dev.headrace.protocol.records;

import org.jspecify.annotations.NullMarked;
