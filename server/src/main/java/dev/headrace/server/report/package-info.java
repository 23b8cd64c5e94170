/** What operators see of a cluster and its nodes: over HTTP, through JMX and in the log. The components of the public records are JSON and JMX names, so they can be added to but never renamed. */
@NullMarked
package dev.headrace.server.report;

import org.jspecify.annotations.NullMarked;
