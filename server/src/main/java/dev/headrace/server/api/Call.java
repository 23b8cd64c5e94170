package dev.headrace.server.api;

import dev.headrace.cluster.Actor;
import dev.headrace.protocol.Scheduler;

/**
 * What is known of a request besides its body.
 *
 * @param clientId the header's client id; empty when the client sent none
 * @param loop the connection's event loop
 * @param connectionId no other connection to this process has it
 */
public record Call(short version, String clientId, Caller caller, Scheduler loop, long connectionId) {
    public Actor actor() {
        return caller.using(clientId);
    }
}
