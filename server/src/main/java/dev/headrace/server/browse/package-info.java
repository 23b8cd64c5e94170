/** Looking at records and writing single ones over HTTP, through the leaders of their partitions. */
@NullMarked
package dev.headrace.server.browse;

import org.jspecify.annotations.NullMarked;
