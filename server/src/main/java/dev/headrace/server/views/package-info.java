/** Managing views: their HTTP routes, and the upkeep of those that belong to claimed groups. */
@NullMarked
package dev.headrace.server.views;

import org.jspecify.annotations.NullMarked;
