package dev.headrace.server.api;

import dev.headrace.cluster.Actor;
import dev.headrace.protocol.Scheduler;

/**
 * What is known of a request besides its body.
 *
 * @param clientId the header's client id; empty when the client sent none
 * @param loop the connection's event loop
 */
public record Call(short version, String clientId, Caller caller, Scheduler loop) {
    public Actor actor() {
        return caller.using(clientId);
    }
}
