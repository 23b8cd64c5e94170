/** What a handler of one Kafka API is. The handlers are in the packages below this one, one file for each API. */
@NullMarked
package dev.headrace.server.api;

import org.jspecify.annotations.NullMarked;
