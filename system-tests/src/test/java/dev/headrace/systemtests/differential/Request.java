package dev.headrace.systemtests.differential;

import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;

/** A request that has no version yet. */
record Request(ApiKeys api, Fields fields) {
    static Request request(ApiKeys api, String template, Object... arguments) {
        return new Request(api, Fields.fields(template, arguments));
    }

    Request with(String template, Object... arguments) {
        return new Request(api, fields.with(template, arguments));
    }

    ApiMessage message() {
        return fields.writeTo(api.messageType.newRequest());
    }
}
