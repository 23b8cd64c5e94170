/** The handlers that write and read a partition's records, through its leader. */
@NullMarked
package dev.headrace.server.api.records;

import org.jspecify.annotations.NullMarked;
