package dev.headrace.server.api.admin;

import dev.headrace.cluster.settings.Setting;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.protocol.Refusal;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigType;

/** Kafka's codes for what the catalogue says of a setting. */
final class ConfigCodes {
    private ConfigCodes() {}

    static byte of(Settings.Source source) {
        ConfigSource kafka = switch (source) {
            case TOPIC -> ConfigSource.TOPIC_CONFIG;
            case GROUP -> ConfigSource.GROUP_CONFIG;
            case CLUSTER -> ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG;
            case NODE -> ConfigSource.STATIC_BROKER_CONFIG;
            case DEFAULT -> ConfigSource.DEFAULT_CONFIG;
        };
        return kafka.id();
    }

    static byte of(Setting.Type type) {
        ConfigType kafka = switch (type) {
            case BOOLEAN -> ConfigType.BOOLEAN;
            case STRING -> ConfigType.STRING;
            case INT -> ConfigType.INT;
            case LONG -> ConfigType.LONG;
            case DOUBLE -> ConfigType.DOUBLE;
            case LIST -> ConfigType.LIST;
            case PASSWORD -> ConfigType.PASSWORD;
        };
        return kafka.id();
    }

    static Refusal unsupportedResource(byte type) {
        return new Refusal(
                Errors.INVALID_REQUEST,
                "Resources of type " + type + " have no settings here; only topics, groups and brokers do");
    }
}
