/** What operators do to nodes, over HTTP and Kafka's protocol. Every rule is in the commands that these submit. */
@NullMarked
package dev.headrace.server.nodes;

import org.jspecify.annotations.NullMarked;
