/** Calls from one node to another, many at a time on a link that stays open. */
@NullMarked
package dev.headrace.server.calls;

import org.jspecify.annotations.NullMarked;
