/** How far groups are behind. A group's coordinator knows its offsets, and asks the leaders what lies after them. */
@NullMarked
package dev.headrace.server.lag;

import org.jspecify.annotations.NullMarked;
