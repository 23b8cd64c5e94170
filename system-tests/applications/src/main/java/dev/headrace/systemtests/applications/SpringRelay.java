package dev.headrace.systemtests.applications;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.DefaultAfterRollbackProcessor;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.util.backoff.FixedBackOff;

/**
 * A Spring for Apache Kafka listener that copies each record of {@code requests} to {@code debits} and {@code credits}
 * in one transaction. It fails once, after sending, on each value that ends in 7. Its argument is the bootstrap servers.
 */
@Configuration(proxyBeanMethods = false)
@EnableKafka
public class SpringRelay {
    private static final String SERVERS = "bootstrap.servers";

    private final String bootstrap;

    SpringRelay(Environment environment) {
        bootstrap = environment.getRequiredProperty(SERVERS);
    }

    public static void main(String[] arguments) {
        System.setProperty(SERVERS, arguments[0]);
        new AnnotationConfigApplicationContext(SpringRelay.class).registerShutdownHook();
    }

    @Bean
    KafkaAdmin admin() {
        var admin = new KafkaAdmin(Map.of(SERVERS, bootstrap));
        admin.setFatalIfBrokerNotAvailable(true);
        return admin;
    }

    @Bean
    KafkaAdmin.NewTopics topics() {
        return new KafkaAdmin.NewTopics(
                TopicBuilder.name("debits").partitions(3).build(),
                TopicBuilder.name("credits").partitions(3).build());
    }

    @Bean
    ProducerFactory<String, String> producers() {
        return new DefaultKafkaProducerFactory<>(
                Map.of(SERVERS, bootstrap, ProducerConfig.TRANSACTIONAL_ID_CONFIG, "relay-"),
                new StringSerializer(),
                new StringSerializer());
    }

    @Bean
    KafkaTemplate<String, String> template(ProducerFactory<String, String> producers) {
        return new KafkaTemplate<>(producers);
    }

    @Bean
    ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory(
            ProducerFactory<String, String> producers) {
        Map<String, Object> settings = Map.of(
                SERVERS,
                bootstrap,
                ConsumerConfig.ISOLATION_LEVEL_CONFIG,
                "read_committed",
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "earliest");
        var containers = new ConcurrentKafkaListenerContainerFactory<String, String>();
        containers.setConsumerFactory(
                new DefaultKafkaConsumerFactory<>(settings, new StringDeserializer(), new StringDeserializer()));
        containers.setConcurrency(2);
        containers.getContainerProperties().setKafkaAwareTransactionManager(new KafkaTransactionManager<>(producers));
        // By default Spring skips a record after ten attempts.
        containers.setAfterRollbackProcessor(
                new DefaultAfterRollbackProcessor<>(new FixedBackOff(10, FixedBackOff.UNLIMITED_ATTEMPTS)));
        return containers;
    }

    @Bean
    Listener listener(KafkaTemplate<String, String> template) {
        return new Listener(template);
    }

    /** Called in a transaction that the container begins, and ends with the record's offset. */
    public static class Listener {
        private final Set<String> failed = ConcurrentHashMap.newKeySet();
        private final KafkaTemplate<String, String> template;

        Listener(KafkaTemplate<String, String> template) {
            this.template = template;
        }

        @KafkaListener(groupId = "relay", topics = "requests")
        public void relay(ConsumerRecord<String, String> request) {
            var debit = template.send("debits", request.key(), request.value());
            var credit = template.send("credits", request.key(), request.value());
            if (request.value().endsWith("7") && failed.add(request.value())) {
                debit.join();
                credit.join();
                throw new IllegalStateException("Failing once on " + request.value());
            }
        }
    }
}
